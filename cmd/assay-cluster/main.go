// Assay-cluster runs assay's experiments on several machines, through Temporal.
package main

import "assay/cluster/command"

func main() { command.Main() }
