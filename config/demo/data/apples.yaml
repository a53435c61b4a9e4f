# The rows of an invented spreadsheet.
- [Apple variety, Trees in the orchard, Kilos picked, Use]
- [Holm Pippin, 24, 410, cider]
- [Averly Russet, 18, 330, eating]
- [Skipper's Bittersweet, 30, 520, cider]
- [Chapel Codlin, 14, 140, cooking]
