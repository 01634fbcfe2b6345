package fb

// The root tables, as the verifier sees them. They mirror the .fbs files slot by slot.
var (
	TypeSchema       = typeSchema()
	TrailerSchema    = trailerSchema()
	PostscriptSchema = postscriptSchema()
	DirectorySchema  = schema(vectorOf(table(schema(text()))), vectorOf(table(schema(text()))), vectorOf(inline(16)))
	LayoutSchema     = layoutSchema()
	StatisticsSchema = statisticsSchema()
	MessageSchema    = schema(inline(1), inline(1), union(schema(inline(4), vectorOf(text()))), inline(8))
)

func schema(fields ...field) *Schema { return &Schema{fields} }
func union(members ...*Schema) field { return field{size: offsetSize, members: members} }
func blob() field                    { return vectorOf(inline(1)) }

func typeSchema() *Schema {
	self, flag := schema(), inline(1)
	empty, plain, child := schema(), schema(flag), table(self)
	self.fields = []field{inline(1), union(
		empty, plain, schema(inline(1), flag), schema(inline(1), inline(1), flag), plain, plain,
		schema(vectorOf(text()), vectorOf(child), flag), schema(child, flag), schema(text(), child, blob()),
		schema(child, inline(4), flag), plain, empty, schema(child, child, flag, flag),
	)}
	return self
}

func trailerSchema() *Schema {
	node := schema()
	node.fields = []field{inline(2), blob(), vectorOf(table(node)), vectorOf(inline(2))}
	return schema(table(node), vectorOf(inline(8)))
}

func postscriptSchema() *Schema {
	span := table(schema(inline(8), inline(4), inline(1), table(schema(inline(1))), table(schema())))
	return schema(span, span, span, span, vectorOf(table(schema(text(), span))))
}

func layoutSchema() *Schema {
	self := schema()
	self.fields = []field{inline(2), inline(8), blob(), vectorOf(table(self)), vectorOf(inline(4))}
	return self
}

func statisticsSchema() *Schema {
	var unread field
	column := schema(blob(), inline(1), blob(), inline(1), blob(), unread, unread, unread, inline(8), unread, inline(8))
	return schema(vectorOf(table(column)))
}
