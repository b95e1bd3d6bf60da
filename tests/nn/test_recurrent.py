import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from legal_nlp.nn.recurrent import BiLstm


def test_it_equals_torchs_bidirectional_lstm_on_packed_sequences():
    torch.manual_seed(0)
    ours, theirs = BiLstm(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    theirs.load_state_dict(ours.ahead.state_dict() | {f"{k}_reverse": v for k, v in ours.back.state_dict().items()})
    sequences, lengths = torch.randn(3, 6, 3), torch.tensor([2, 6, 1])
    packed = pack_padded_sequence(sequences, lengths, batch_first=True, enforce_sorted=False)
    expected, _ = pad_packed_sequence(theirs(packed)[0], batch_first=True)
    torch.testing.assert_close(ours(sequences, torch.arange(6) < lengths[:, None]), expected)
