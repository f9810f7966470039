"""KFU's encoder-decoder: a BiLSTM's last state and a vector of cosine similarities, unrolled into codes."""
