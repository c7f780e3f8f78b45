package systems

// Flaws is the notes that say why a pair cannot fence.
var Flaws = flaws
