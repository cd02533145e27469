package server

import "encoding/json"

// This file has the parts of the Language Server Protocol 3.17 that the server uses.

// position counts lines from 0, and characters in UTF-16 code units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string `json:"uri"`
	Range span   `json:"range"`
}

type identifier struct {
	URI     string `json:"uri"`
	Version int    `json:"version"`
}

type textItem struct {
	identifier
	LanguageID, Text string
}

// contentChange without a Range replaces all.
type contentChange struct {
	Range *span
	Text  string
}

type initializeParams struct {
	RootURI      string
	Capabilities lenient[capabilities]
	// InitializationOptions are the server's own. JoinedHover says that a hover stands below the diagnostic and its related information.
	InitializationOptions lenient[struct{ JoinedHover bool }]
}

// lenient takes what it can of a value. Clients in Lua send an empty object as an array.
type lenient[T any] struct{ value T }

func (l *lenient[T]) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, &l.value) // It passes over a field of the wrong type.
	return nil
}

type capabilities struct {
	Workspace struct {
		WorkspaceEdit struct{ DocumentChanges bool }
	}
	TextDocument struct {
		Hover      struct{ ContentFormat []string }
		CodeAction struct {
			ResolveSupport struct{ Properties []string }
		}
	}
}

type didOpenParams struct{ TextDocument textItem }

type didChangeParams struct {
	TextDocument   identifier
	ContentChanges []contentChange
}

type didCloseParams struct{ TextDocument identifier }

type notebookCell struct {
	Kind     int
	Document string
}

const codeCell = 2

type notebookOpenParams struct {
	NotebookDocument struct {
		URI   string
		Cells []notebookCell
	}
	CellTextDocuments []textItem
}

type notebookChangeParams struct {
	NotebookDocument identifier
	Change           struct {
		Cells struct {
			Structure struct {
				Array struct {
					Start, DeleteCount int
					Cells              []notebookCell
				}
				DidOpen []textItem
			}
			Data        []notebookCell
			TextContent []struct {
				Document identifier
				Changes  []contentChange
			}
		}
	}
}

type notebookCloseParams struct{ NotebookDocument identifier }

type diagnostic struct {
	Range       span          `json:"range"`
	Severity    int           `json:"severity"`
	Code        string        `json:"code"`
	Description *link         `json:"codeDescription,omitempty"`
	Source      string        `json:"source"`
	Message     string        `json:"message"`
	Related     []relatedInfo `json:"relatedInformation,omitempty"`
}

type link struct {
	Href string `json:"href"`
}

type relatedInfo struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type publishParams struct {
	URI         string       `json:"uri"`
	Version     int          `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type hoverParams struct {
	TextDocument identifier
	Position     position
}

type hover struct {
	Contents markup `json:"contents"`
	Range    span   `json:"range"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type codeActionParams struct {
	TextDocument identifier
	Range        span
	Context      struct{ Only []string }
}

type codeAction struct {
	Title       string         `json:"title"`
	Kind        string         `json:"kind"`
	Diagnostics []diagnostic   `json:"diagnostics,omitempty"`
	Preferred   bool           `json:"isPreferred,omitempty"`
	Edit        *workspaceEdit `json:"edit,omitempty"`
	// Data names the text of an action whose Edit comes later.
	Data *identifier `json:"data,omitempty"`
}

// workspaceEdit has one of its fields. A client refuses DocumentChanges that are for another version.
type workspaceEdit struct {
	Changes         map[string][]textEdit `json:"changes,omitempty"`
	DocumentChanges []documentEdit        `json:"documentChanges,omitempty"`
}

type documentEdit struct {
	TextDocument identifier `json:"textDocument"`
	Edits        []textEdit `json:"edits"`
}

type textEdit struct {
	Range   span   `json:"range"`
	NewText string `json:"newText"`
}

type messageParams struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}

const errorMessage, warningMessage = 1, 2

// The error codes that the protocol adds to those of JSON-RPC.
const (
	codeNotInitialized  = -32002
	codeCancelled       = -32800
	codeContentModified = -32801
)

const incrementalSync = 2

type object = map[string]any

var serverCapabilities = object{
	"positionEncoding": "utf-16",
	"textDocumentSync": object{"openClose": true, "change": incrementalSync, "save": true},
	// With no selector for them, cells of all kinds are sent, so they have the numbers that a report gives them.
	"notebookDocumentSync": object{"notebookSelector": []object{{"notebook": "jupyter-notebook"}}},
	"hoverProvider":        true,
	"codeActionProvider":   object{"codeActionKinds": []string{quickFix, fixAll}, "resolveProvider": true},
}
