package dev.weir.loader.yaml;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;

/**
 * Says what a person got wrong, where the YAML parser says what it expected. No message quotes the
 * line, which may hold a secret.
 */
final class YamlSyntaxErrors {
  /** A common slip, whose place is the pattern's first group. */
  private record CommonMistake(Pattern pattern, String cause) {
    CommonMistake(String regex, String cause) {
      this(Pattern.compile(regex), cause);
    }
  }

  static final String BAD_ESCAPE =
      "a backslash inside double quotes starts an escape; use single quotes, or write \\\\";

  private static final List<CommonMistake> SLIPS =
      List.of(
          new CommonMistake("^ *(\\t)", "YAML is indented with spaces; replace this tab"),
          new CommonMistake(
              "^\\s*(```)", "this is a Markdown fence; remove it, and the one that closes it"),
          new CommonMistake("^(<<<<<<<|=======|>>>>>>>)", "a merge conflict has not been resolved"),
          new CommonMistake("(?:^|\\s)(//|/\\*\\s)", "a comment starts with '#'"),
          new CommonMistake(
              "(?<![\\p{L}.!?])([" + YamlTreeBuilder.CURLY_QUOTES + "])", YamlTreeBuilder.CURLY),
          new CommonMistake(
              "[:\\[,-]\\s*(?<![\\w/])(\\*)(?![\\w-]+\\s*(?:[,}\\]#]|$))",
              "put a value that starts with '*' in quotes, as in \"*.shop.example\""),
          new CommonMistake(
              "(?:^|[\\s\\[,])(\\[[0-9A-Fa-f]*:[0-9A-Fa-f:.]*]):\\d",
              "put an IPv6 address with a port in quotes, as in \"[::1]:8080\""),
          new CommonMistake(
              "[{\\[](?:.*[\\s,])?([^\\s\"',{\\[]*\\$\\{)",
              "inside { } or [ ], put a value with a reference in quotes, as in \"${NAME}\""),
          new CommonMistake(
              "[{\\[](?:.*[\\s,])?([/^][^\\s\"',]*[{\\[])",
              "inside { } or [ ], put a value with a bracket in quotes, as in \"/stock/{sku}\""),
          new CommonMistake(
              ":\\s+(\\{[\\w-]+})\\s*[^\\s,}\\]#]",
              "put a value that starts with '{' in quotes, or YAML reads it as keys"),
          new CommonMistake("^\\s*[\\w-]+(:)[^\\s:]", "put a space after the colon"),
          new CommonMistake(
              "^\\s*[\\w-]+\\s*(=)", "write 'key: value', with a colon instead of '='"));

  /** Longer lines are minified JSON, where a pattern would find a slip that is not there. */
  private static final int MAX_LINE = 500;

  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"|'[^']*'");

  private YamlSyntaxErrors() {}

  static PolicyProblemCollector.FatalProblemException report(
      MarkedYamlEngineException e, String text, PolicyProblemCollector problems) {
    FilePosition found = FilePosition.of(e.getProblemMark());
    FilePosition begun =
        e.getContextMark().isPresent() ? FilePosition.of(e.getContextMark()) : found;
    String context = String.valueOf(e.getContext());
    String problem = e.getProblem();
    if (problem.contains("could not find expected ':'")) {
      found = begun;
    } else if (context.contains("quoted scalar") && !problem.contains("escape")) {
      return problems.fatal(begun, "this quote is never closed");
    }
    List<String> lines = text.lines().toList();
    // A slip often swallows what follows it, so that the parser stumbles a line or two late.
    int first = Math.max(found.line() - 2, 1);
    for (int number = Math.min(found.line(), lines.size()); number >= first; number--) {
      String line = withoutText(lines.get(number - 1));
      for (CommonMistake slip : SLIPS) {
        Matcher match = slip.pattern.matcher(line);
        if (match.find()) {
          return problems.fatal(new FilePosition(number, match.start(1) + 1), slip.cause);
        }
      }
    }
    return problems.fatal(found, inPlainWords(context, problem, begun));
  }

  /** Blanks out what is quoted or in a comment, where no slip can be. */
  private static String withoutText(String line) {
    if (line.length() > MAX_LINE) {
      return "";
    }
    return QUOTED
        .matcher(line)
        .replaceAll(text -> "'".repeat(text.group().length()))
        .replaceFirst("(^|\\s)#.*", "");
  }

  private static String inPlainWords(String context, String problem, FilePosition begun) {
    if (problem.contains("undefined alias")) {
      return "no anchor above has this name; put a value that starts with '*' in quotes";
    } else if (problem.contains("escape")) {
      return BAD_ESCAPE;
    } else if (problem.contains("could not find expected ':'")) {
      return "expected 'key: value' here";
    } else if (problem.contains("mapping values")) {
      return "this ':' cannot be here; line the key up with its neighbours,"
          + " or put a value that holds ': ' in quotes";
    } else if (problem.contains("cannot start any token")) {
      return "put a value that starts with this character in quotes";
    } else if (context.contains("flow mapping") || context.contains("flow sequence")) {
      String brackets = context.contains("mapping") ? "{}" : "[]";
      return "expected ',' or the '%c' that closes the '%c' at line %d, column %d"
          .formatted(brackets.charAt(1), brackets.charAt(0), begun.line(), begun.column());
    } else if (context.contains("block mapping") || context.contains("block collection")) {
      return "this does not fit into the block that starts at line %d; check its indentation"
              .formatted(begun.line())
          + " and its quotes";
    }
    return "not valid YAML: " + problem;
  }
}
