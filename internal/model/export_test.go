package model

// BuiltIn gives the files that Load reads, so that a test can take a part out of them.
var BuiltIn = builtIn
