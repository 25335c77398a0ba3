# graphpheno's command line. Build it from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.15-slim

COPY pyproject.toml README.md LICENSE /source/
COPY graphpheno /source/graphpheno
COPY cypher /source/cypher
COPY loaders /source/loaders
RUN pip install --no-cache-dir '/source[stats]' \
    && rm -r /source \
    && useradd --create-home --uid 1000 analyst \
    && install -d -o analyst -g analyst /work

USER analyst
WORKDIR /work
ENTRYPOINT ["graphpheno"]
CMD ["--help"]
