"""Each kind of statement and expression that is laid out, as ruff writes it in 60 columns."""

from package.module import (
    first_name,
    second_name as other_name,
)
from package.module.with_a_rather_long_name import (
    one_name,
)  # why


@registry.register(
    self.category, priority=self.priority, lazy=True
)
class Trainer(
    BaseTrainer, Mixin, metaclass=registry.Meta, flag=True
):
    """A docstring."""

    def stub(
        self, first_argument, second_argument, third
    ) -> int: ...
    def one(
        a_single_parameter_with_a_long_name_that_fills_the_line,
    ):
        pass

    async def markers(
        self, a, /, b: int = 1, *, c=2, **options
    ) -> dict[str, int]:
        async for batch_index, batch in self.loader.batches(
            self.size
        ):
            result = await self.client.send(
                self.request, batch
            )
        async with self.lock(
            self.name, self.timeout_in_seconds
        ) as held:
            received = yield self.prepare(
                self.request, self.options
            )
        yield (
            self.first_operand
            + self.second_operand
            + self.third
        )

    def assignments(self):
        self.handle = self.model.register_hook(
            self.on_forward
        )
        self.a_long_attribute_name = (
            self.another_long_attribute
        )
        self.a_long_attribute_name = (
            a_long_variable  # a comment
        )
        self.a_long_attribute_name = (
            "a string that cannot fit on any line at all"
        )
        self.table[self.key] = self.factory.build_the_value(
            self.key
        )
        self.table[self.first_key, self.second_key] = (
            a_variable_name
        )
        self.first = self.second = self.third = (
            self.compute(self.x)
        )
        first, second, *rest = (
            self.first,
            self.second,
            self.third,
        )
        self.total += self.weight * self.loss(
            self.output, self.y
        )
        self.callbacks: dict[str, Callable] = self.collect(
            self.all
        )
        self.limit: int = (
            self.configuration.limits.upper_bound
        )
        self.optional_value: (
            FirstType | SecondType | None
        ) = None
        self.callback = lambda event, *rest: self.handle(
            event, rest
        )
        self.chooser = lambda x: (
            self.left if x > self.edge else x
        )
        self.mode = (
            self.first
            if self.a
            else self.second
            if self.b
            else None
        )
        self.query = (
            self.objects.filter(self.a)
            .exclude(self.b)
            .first()
        )
        self.text = (
            "one part of a long message, "
            "and the other part: %s %s" % (self.a, self.b)
        )
        self.area = (
            self.width**2 + self.scale(self.x) ** self.power
        )
        self.rows = self.data[
            1:2, self.start + 1 :, :: self.step, ::
        ]
        self.single = (
            self.the_only_element_of_a_tuple_of_one,
        )
        self.inverse = -(
            self.first_operand @ self.second_operand
        )
        self.both = [self.first, self.second] + self.others(
            self.x
        )

    def collections(self):
        hooks = {
            "forward": self.on_forward,
            "back": self.on_back,
            **self.more,
        }
        names = [
            name
            for name, value in self.items(self.kind)
            if value
        ]
        table = {
            key: self.convert(value)
            for key, value in self.pairs
        }
        total = sum(
            self.weight(item) for item in self.items if item
        )
        self.sort(
            self.items,
            key=lambda item: self.rank(item, self.order),
        )
        self.connect(  # after the bracket
            self.source,  # after an item
            # before an item
            self.target,
            # before the bracket
        )
        self.run(self.command)  # type: ignore[a-very-long-code]
        self.run("""a text
        of two lines""")

    def control(self):
        if (
            self.enabled
            and self.ready(self.state)
            and not self.closed
        ):
            return self.first_result, self.compute(
                self.second
            )
        elif self.kind not in (
            self.first_kind,
            self.second_kind,
        ):
            return (
                self.first_result,
                self.second_result,
                self.third,
            )
        while chunk := self.stream.read(
            self.size_of_each_chunk
        ):
            del (
                self.first_attribute,
                self.second_attribute,
                self.third,
            )
        if (
            self.first  # after an operand
            # before an operator
            or self.second
        ):
            del self.table_of_all_entries[
                self.key_of_this_entry
            ]
        with (
            self.open(self.path) as source,
            self.open(self.copy) as target,
        ):
            assert self.check(self.source), (
                "the source is not valid"
            )
        try:
            return self.delegate.perform_the_action(
                self.arguments
            )
        except (
            FirstError,
            SecondError,
            ThirdError,
            Fourth,
        ) as error:
            raise RuntimeError(
                self.message, self.code
            ) from error

        def nested(value):
            """One line.

            And another.
            """
            return self.transform(
                value, self.first, self.second
            )

        return nested
