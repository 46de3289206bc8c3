// Prints the table of providers in docs/performance.md: npm run bench:providers
import { cardOf, Example, LANGUAGES } from "./example.ts";
import { medians, row, shown } from "./figures.ts";
import { eventually, User } from "./user.ts";

row("Provider", "Through", "`hello_greet`", "Built-in `wait`", "Ratio");
row("---", "---", "---:", "---:", "---:");
for (const language of LANGUAGES) {
  const user = new User();
  const example = new Example(language, user);
  await eventually(() => cardOf(user)?.connected === true);
  user.run("providers", "enable", "hello", "--fingerprint", cardOf(user)?.fingerprint ?? "");
  const { ways } = await user.ways();
  for (const [name, way] of Object.entries(ways)) {
    const [provided = 0, builtIn = 0] = await medians([
      () => way("hello_greet", { name: "Ann" }),
      () => way("wait", { seconds: 0 }),
    ]);
    row(language, name, ...[provided, builtIn, provided / builtIn].map(shown));
  }
  await example.kill();
  await user.leave();
}
