package main

import (
	"fmt"
	"io"
	"os"
	"time"
)

func main() {
	go func() {
		time.Sleep(600 * time.Millisecond)
		fmt.Println("answer 1 2")
	}()
	io.ReadAll(os.Stdin)
}
