from challenge import registry

registry.readers.add("questions", "challenge.readers.questions.reader.QuestionsReader")
