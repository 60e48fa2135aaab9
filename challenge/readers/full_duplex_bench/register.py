from challenge import registry

registry.readers.add("full-duplex-bench", "challenge.readers.full_duplex_bench.reader.FullDuplexBenchReader")
