# Neo4j with Browser, and graphpheno beside it. This loads and analyses the demo into it:
#
#   NEO4J_PASSWORD=... docker compose -f docker/compose.yaml run --rm graphpheno
name: graphpheno

services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to a password of 8 characters or more, with no slash}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none # or erased patients stay in the logs for days
      NEO4J_server_bolt_advertised__address: localhost:7687
      NEO4J_server_memory_heap_max__size: 2G
      NEO4J_server_memory_pagecache_size: 1G
      # Even with its telemetry off, Browser calls four outside hosts. This forbids that.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:;
        font-src 'self' data:; worker-src 'self' blob:; frame-ancestors 'none';
        connect-src 'self' ws://localhost:7687 http://localhost:7687
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://localhost:7474"]
      interval: 5s
      timeout: 5s
      retries: 40

  graphpheno:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    profiles: [tools] # `up` starts Neo4j alone
    command: [demo, --graph, "bolt://neo4j:7687"]
    environment:
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set NEO4J_PASSWORD}
    volumes:
      - work:/work
    depends_on:
      neo4j:
        condition: service_healthy

volumes:
  data:
  work:
