package shop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The discount rules, in percent.
const (
	clerkLimit = 10
	priceFloor = 30
)

// maxListed keeps a list short: the model pays for it on every later turn.
const maxListed = 5

// approval is a discount that waits for a manager.
type approval struct {
	ID      string `json:"approvalId"`
	AskedBy string `json:"askedBy"`
	Percent int    `json:"percent"`
	Total   int    `json:"total"`
}

type discountArgs struct {
	Percent int `json:"percent" jsonschema:"A whole percentage; 0 removes the discount"`
	cartArgs
}

func (s *Shop) discount(c call, args discountArgs) (answer, error) {
	if args.Percent < 0 || args.Percent > priceFloor {
		return answer{}, &refusal{"PRICE_FLOOR", fmt.Sprintf("A discount is between 0 and %d percent.", priceFloor), "percent"}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	k, err := s.cartIn(c, args.CartID, open, awaitingApproval)
	if err != nil {
		return answer{}, err
	}
	if args.Percent <= clerkLimit || c.who.Manager {
		k.applyDiscount(args.Percent)
		said := fmt.Sprintf("With %d%% off, the cart totals %s.", k.Percent, dollars(k.snapshot().Total))
		return k.changed(said, &notice{said, "success"}), nil
	}
	if k.approval.Percent != args.Percent { // asking twice is one request
		k.Status = awaitingApproval
		k.approval = approval{s.newID("A"), c.who.Name, args.Percent, k.snapshot().Total}
		s.approvals[k.approval.ID] = k
	}
	a := k.changed(
		fmt.Sprintf("The discount is not applied yet: request %s waits for a manager.", k.approval.ID),
		&notice{fmt.Sprintf("%d%% off needs a manager's approval.", args.Percent), "warning"})
	a.data = k.approval
	a.ui.Chat.Set["approvalId"] = k.approval.ID
	a.ui.Suggestions = []chip{{Label: "Check again", Tool: "cart_get"}}
	return a, nil
}

func (k *cart) applyDiscount(percent int) {
	k.Percent, k.Status, k.approval = percent, open, approval{}
}

func (s *Shop) listApprovals(call, struct{}) (answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting := []approval{}
	for id, k := range s.approvals {
		if k.approval.ID == id {
			waiting = append(waiting, k.approval)
		}
	}
	slices.SortFunc(waiting, func(a, b approval) int { return cmp.Or(len(b.ID)-len(a.ID), cmp.Compare(b.ID, a.ID)) })
	waiting = waiting[:min(len(waiting), maxListed)]
	a := answer{text: "No discount is waiting.", data: map[string]any{"approvals": waiting}}
	if len(waiting) > 0 {
		var each []string
		for _, w := range waiting {
			each = append(each, fmt.Sprintf("%s (%d%% off %s)", w.ID, w.Percent, dollars(w.Total)))
		}
		a.text = "Waiting: " + strings.Join(each, ", ") + "."
		a.ui.Cards = &card{"approval.card", "$.data.approvals"}
	}
	return a, nil
}

type approvalArgs struct {
	ApprovalID string `json:"approvalId" jsonschema:"The request, as approval_list returned it"`
}

func (s *Shop) grantApproval(_ call, args approvalArgs) (answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.approvals[args.ApprovalID]
	if k == nil || k.approval.ID != args.ApprovalID {
		return answer{}, &refusal{"NOT_FOUND", "No such request is waiting.", "approvalId"}
	}
	granted := k.approval
	k.applyDiscount(granted.Percent)
	said := fmt.Sprintf("Approved %d%% off for %s.", granted.Percent, granted.AskedBy)
	return answer{
		text: said,
		data: map[string]int{"percent": granted.Percent, "total": k.snapshot().Total},
		ui:   directives{Notice: &notice{said, "success"}},
	}, nil
}
