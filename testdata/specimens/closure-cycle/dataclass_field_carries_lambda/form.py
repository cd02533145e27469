from .rules import Rule


class SignupForm:
    def __init__(self, minimum):
        self.minimum = minimum
        self.rules = [Rule("length", check=lambda text: len(text) >= self.minimum)]  # leak
