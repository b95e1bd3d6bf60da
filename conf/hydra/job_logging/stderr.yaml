# Standard output is for results. Each job also keeps its log under the runs folder.
version: 1
formatters:
  plain:
    format: "%(message)s"
  timed:
    format: "%(asctime)s %(levelname)s %(message)s"
handlers:
  console:
    class: logging.StreamHandler
    formatter: plain
    stream: ext://sys.stderr
  file:
    class: logging.FileHandler
    formatter: timed
    encoding: utf-8
    filename: ${hydra.runtime.output_dir}/job.log
root:
  level: WARNING
  handlers: [console, file]
loggers:
  legal_nlp:
    level: INFO
disable_existing_loggers: false
