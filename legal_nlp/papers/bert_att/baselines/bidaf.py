"""Table 2's BiDAF."""

from torch import Tensor

from legal_nlp.nn.bidaf import BidafLayers


class PassageBidafNetwork(BidafLayers):
    """From a passage's and a question's embeddings to the (passages, T, 2) logits of the start and the end."""

    def forward(self, passage: Tensor, question: Tensor, in_passage: Tensor, in_question: Tensor) -> Tensor:
        passage, question = self.highways(self.projection(passage)), self.highways(self.projection(question))
        return self.flow(passage, question, in_passage, in_question).logits
