from challenge import registry

registry.readers.add("mtr-duplexbench", "challenge.readers.mtr.reader.MtrReader")
