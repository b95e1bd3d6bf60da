"""Divide a judgment into its sections: first its heading, parties and ending, and then the body between them."""
