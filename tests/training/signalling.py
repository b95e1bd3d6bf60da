import os
import signal
import time

import pytorch_lightning as pl


class SignalsItsJob(pl.Callback):
    """From within a fit's child command, as a scheduler would."""

    def on_train_batch_start(self, trainer, pl_module, batch, batch_idx):
        if (trainer.current_epoch, batch_idx, trainer.global_rank) == (1, 1, 0) and "JOB_TO_SIGNAL" in os.environ:
            os.kill(int(os.environ["JOB_TO_SIGNAL"]), signal.SIGTERM)
            time.sleep(1)
