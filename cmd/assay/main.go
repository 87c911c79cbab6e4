// Assay runs a machine-learning experiment from one YAML file.
package main

import "assay"

func main() { assay.Main() }
