package dev.weir.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = "Print the script that completes commands in bash and zsh.",
    footer = {
      "",
      "Example:",
      "  weir completion > ~/.weir-completion",
      "",
      "Then source that file from ~/.bashrc or ~/.zshrc."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompletionCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Override
  public void run() {
    String script = AutoComplete.bash("weir", spec.root().commandLine());
    // A log may be "-", so it is no Path, and picocli would forbid the shell to offer files for it.
    spec.commandLine().getOut().print(script.replace("compopt +o default", "compopt -o default"));
  }
}
