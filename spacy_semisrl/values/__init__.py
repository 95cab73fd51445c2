"""What the words of a filler come to: amounts, dates and names. Nothing here needs a parse."""
