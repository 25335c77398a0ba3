from graphpheno.cli import main

main()
