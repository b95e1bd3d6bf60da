def scaled(loss, weight):
    return weight * loss
