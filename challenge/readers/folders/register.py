from challenge import registry

registry.readers.add("audio-folders", "challenge.readers.folders.reader.FoldersReader")
