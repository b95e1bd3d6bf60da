_target_: legal_nlp.papers.summarizer.rules.Oracle
unit: sentence # or clause
