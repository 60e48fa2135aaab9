from challenge import registry

registry.readers.add("duplex", "challenge.readers.duplex.reader.DuplexReader")
