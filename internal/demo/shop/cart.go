package shop

import (
	"cmp"
	"fmt"
	"slices"
)

// cart is one sale in the making. Its JSON is the contract with the templates.
type cart struct {
	ID        string `json:"cartId"`
	Status    string `json:"status"`
	Lines     []line `json:"lines"`
	Percent   int    `json:"discountPercent,omitempty"`
	Engraving string `json:"engraving,omitempty"`
	Total     int    `json:"total"`

	owner    string
	approval approval // while the status is awaitingApproval
}

type line struct {
	SKU      string `json:"sku"`
	Name     string `json:"name"`
	Quantity int    `json:"quantity"`
	Amount   int    `json:"amount"`
}

// The statuses of a cart.
const (
	open             = "open"
	awaitingApproval = "awaiting approval"
	awaitingPayment  = "awaiting payment"
	paid             = "paid"
	sold             = "sold"
)

// snapshot totals the cart and copies it, so that a result can outlive the lock.
func (k *cart) snapshot() cart {
	now := *k
	now.Lines = append([]line{}, k.Lines...)
	for _, l := range now.Lines {
		now.Total += l.Amount
	}
	now.Total -= now.Total * now.Percent / 100
	return now
}

// chat keeps the cart's handle, and says whether the sale waits on someone else.
func (k *cart) chat() *chat {
	status := "open"
	switch k.Status {
	case awaitingApproval, awaitingPayment:
		status = "waiting"
	case sold:
		status = "done"
	}
	return &chat{Set: map[string]string{"cartId": k.ID}, Status: status}
}

// changed is the answer of a tool that has changed the cart.
func (k *cart) changed(text string, n *notice) answer {
	return answer{
		text: text,
		data: k.snapshot(),
		ui:   directives{Chat: k.chat(), Overview: &overview{Refresh: true}, Notice: n},
	}
}

// ownCart finds one of the person's carts. Another's cart is a rule about one
// record, so it is never FORBIDDEN, which would retire the tool.
func (s *Shop) ownCart(c call, id string) (*cart, error) {
	k := s.carts[id]
	if k == nil || k.owner != c.who.Username {
		return nil, &refusal{"NOT_FOUND", "You have no such cart.", "cartId"}
	}
	return k, nil
}

// cartIn is ownCart for a tool that needs the cart in one of the given statuses.
func (s *Shop) cartIn(c call, id string, statuses ...string) (*cart, error) {
	k, err := s.ownCart(c, id)
	switch {
	case err != nil || slices.Contains(statuses, k.Status):
		return k, err
	case k.Status == sold:
		return nil, &refusal{"CART_SOLD", "That cart is sold. Start a new chat for the next sale.", "cartId"}
	default:
		return nil, &refusal{"CART_HELD", "Not while the cart is " + k.Status + ".", "cartId"}
	}
}

type cartArgs struct {
	CartID string `json:"cartId" jsonschema:"The cart, as cart_add returned it"`
}

type addArgs struct {
	SKU      string `json:"sku" jsonschema:"The piece, such as R-20417"`
	Quantity int    `json:"quantity,omitempty" jsonschema:"How many the cart should hold; 1 if left out"`
	CartID   string `json:"cartId,omitempty" jsonschema:"The cart; leave it out to start one"`
}

// addToCart sets a quantity rather than adding to it, which makes it safe to
// run twice and so fit for a direct button.
func (s *Shop) addToCart(c call, args addArgs) (answer, error) {
	it, err := findItem(args.SKU, "sku")
	quantity := cmp.Or(args.Quantity, 1)
	switch {
	case err != nil:
		return answer{}, err
	case quantity < 0:
		return answer{}, &refusal{"BAD_ARGUMENT", "The quantity must be 1 or more.", "quantity"}
	case quantity > it.Stock:
		return answer{}, &refusal{"OUT_OF_STOCK", fmt.Sprintf("%s: %d in stock.", it.Name, it.Stock), "quantity"}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if args.CartID == "" {
		args.CartID = s.newID("C")
		s.carts[args.CartID] = &cart{ID: args.CartID, Status: open, owner: c.who.Username}
	}
	k, err := s.cartIn(c, args.CartID, open)
	if err != nil {
		return answer{}, err
	}
	k.remove(it)
	k.Lines = append(k.Lines, line{it.SKU, it.Name, quantity, quantity * it.Price})
	return answer{
		text: fmt.Sprintf("Cart %s holds %d × %s (%s) and totals %s.", k.ID, quantity, it.Name, it.SKU, dollars(k.snapshot().Total)),
		data: map[string]any{"cartId": k.ID, "item": it, "quantity": quantity},
		ui: directives{
			Card:     &card{"line.card", "$.data"},
			Chat:     k.chat(),
			Overview: &overview{Refresh: true},
			Suggestions: []chip{
				{Label: "Show cart", Tool: "cart_get"},
				{Label: "Wedding bands", Tool: "inventory_search", Args: map[string]string{"query": "band"}},
				{Label: "Check out"},
			},
		},
	}, nil
}

func (k *cart) remove(it item) {
	k.Lines = slices.DeleteFunc(k.Lines, func(l line) bool { return l.SKU == it.SKU })
}

type removeArgs struct {
	SKU string `json:"sku" jsonschema:"The piece to take out"`
	cartArgs
}

func (s *Shop) removeFromCart(c call, args removeArgs) (answer, error) {
	it, err := findItem(args.SKU, "sku")
	if err != nil {
		return answer{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	k, err := s.cartIn(c, args.CartID, open)
	if err != nil {
		return answer{}, err
	}
	k.remove(it)
	said := it.Name + " is out of the cart."
	return k.changed(said, &notice{said, "info"}), nil
}

// getCart is the overview and the preview of cart_checkout, as well as a tool.
func (s *Shop) getCart(c call, args cartArgs) (answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	k, err := s.ownCart(c, args.CartID)
	if err != nil {
		return answer{}, err
	}
	now := k.snapshot()
	return answer{
		text: fmt.Sprintf("Cart %s is %s and totals %s.", now.ID, now.Status, dollars(now.Total)),
		data: now,
		ui:   directives{Card: &card{"cart.overview", "$"}, Chat: k.chat(), Overview: &overview{Refresh: true}},
	}, nil
}
