package dev.weir.cli;

import dev.weir.loader.PolicySchema;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "schema",
    description = "Print the policy's JSON Schema, for an editor or a linter.",
    footer = {"", "Example:", "  weir schema > weir.schema.json"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SchemaCommand implements Runnable {
  @ParentCommand private Main main;

  @Mixin
  @SuppressWarnings("UnusedVariable")
  private PluginOption plugins;

  @Override
  public void run() {
    main.terminal().out().println(PolicySchema.json());
  }
}
