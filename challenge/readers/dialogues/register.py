from challenge import registry

registry.readers.add("dialogues", "challenge.readers.dialogues.reader.DialogueReader")
