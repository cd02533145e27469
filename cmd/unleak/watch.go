package main

import "github.com/spf13/cobra"

func watch(_ *cobra.Command, _ []string, _ func(path string) bool, once func() error) error {
	return once()
}
