package driver

// Installed loads the installed drivers, and returns their platforms together with the reasons why
// others did not load. It is nil unless the program imports cl/system.
var Installed func() ([]Platform, error)
