//go:build !unix

package main

import "os"

// peakMemory returns 0: here the state of a finished process does not hold it.
func peakMemory(*os.ProcessState) int64 { return 0 }
