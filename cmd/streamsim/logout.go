package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/streamsim/streamsim/runtime/signin"
	"github.com/streamsim/streamsim/runtime/state"
)

func (a *app) logoutCommand() *cobra.Command {
	var server serverFlags
	cmd := &cobra.Command{
		Use:   "logout",
		Short: "Forget a person's stored sign-in",
		Long:  "Remove a person's stored sign-in to each server of the streamline. No server is contacted.",
		Example: `  streamsim logout --as cy
  streamsim logout --url https://staging.example.com/mcp`,
		RunE: func(cmd *cobra.Command, args []string) error {
			line, err := server.streamline(cmd, args)
			if err != nil {
				return err
			}
			person := server.who(line)
			var forgotten []string
			for _, s := range line.Servers {
				had, err := signin.New(signin.Config{URL: s.Address(), Person: person, Store: state.Open("")}).Forget()
				if err != nil {
					return err
				}
				if had {
					forgotten = append(forgotten, s.Name)
				}
			}
			if forgotten == nil {
				a.report("No sign-in is stored for %s.", person)
			} else {
				a.report("Signed %s out of %s.", person, strings.Join(forgotten, ", "))
			}
			return nil
		},
	}
	server.add(cmd)
	server.addPerson(cmd)
	return cmd
}
