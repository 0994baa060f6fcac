"""Operations on a trained tree of nested dicts: traversal, pruning and serialization."""
