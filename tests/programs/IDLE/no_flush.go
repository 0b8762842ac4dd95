package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	var n, budget int
	var reply string
	fmt.Scan(&n, &budget)
	fmt.Fprintln(bufio.NewWriter(os.Stdout), "compare 1 2")
	fmt.Scan(&reply)
}
