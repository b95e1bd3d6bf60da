_target_: legal_nlp.papers.summarizer.baselines.rules.Oracle
unit: sentence # or clause
