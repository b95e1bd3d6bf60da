# The prompt of baseline=llm and baseline=generative, by paper. Replies are read in the forms that these ask for.
cjrc: |-
  阅读文书，回答问题。答案须逐字摘自文书，尽量简短。是非题只答“是”或“否”。文书中没有答案时只答“无法回答”。不要解释。
  文书：{text}
  问题：{question}
transformer_g: |-
  阅读带编号的文书，回答问题。第一行写答案：逐字摘自文书，尽量简短；是非题只答“是”或“否”；文书中没有答案时只答“无法回答”。有答案时，第二行写出推理所需各句的编号，如“依据：2,5”。不要解释。
  文书：{text}
  问题：{question}
bert_att: |-
  根据网页回答问题，尽量使用网页的原话。若是是非题，最后另起一行写“观点：是”“观点：否”或“观点：视情况”。
  网页：{text}
  问题：{question}
summarizer: |-
  为裁判文书写一段约三百字的摘要，依次写明案由、诉请、答辩、法院的认定、所依据的法律和裁判结果。只写文书中有的内容。
  文书：{text}
