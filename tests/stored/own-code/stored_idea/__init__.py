from .model import Weighted

__all__ = ["Weighted"]
