package dev.weir.log;

import dev.weir.log.LogLineLayout.LayoutVariable;
import dev.weir.log.LogLineLayout.VariableEnd;
import dev.weir.request.Latin1Text;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An nginx {@code log_format}. */
public final class NginxLogFormat {
  private static final int MAX_LENGTH = 16 * 1024;
  private static final int MAX_DEPTH = 8;
  private static final Pattern VARIABLE = Pattern.compile("\\$(?:(\\w+)|\\{(\\w+)})");

  private final LogLineLayout layout;
  private final @Nullable JsonLogFormat json;

  /**
   * Reads the format itself, or the whole directive as nginx.conf has it.
   *
   * @throws LogException if it is malformed, or lacks the time, the address or the request
   */
  public static NginxLogFormat parse(String given) throws LogException {
    if (given.length() > MAX_LENGTH) {
      throw fault("it is longer than " + MAX_LENGTH / 1024 + " KiB");
    }
    return new NginxLogFormat(NginxDirective.parse(given));
  }

  private NginxLogFormat(NginxDirective directive) throws LogException {
    String format = Latin1Text.toBytes(directive.format());
    List<MatchResult> found = VARIABLE.matcher(format).results().toList();
    if (found.isEmpty()) {
      throw fault(
          "it has no $variable. Give the format itself, not its name, and in single quotes, which keep the shell from replacing them");
    }
    if (format.contains("\n")) {
      throw fault("it has a line break, and a request must take one line");
    }
    NginxVariables variables =
        new NginxVariables(found.stream().map(NginxLogFormat::name).toList());
    requireEssentials(variables);
    layout =
        new LogLineLayout(
            LogProducer.NGINX,
            directive.escaped(),
            format.substring(0, found.get(0).start()),
            slots(format, found, variables));
    json = format.startsWith("{") ? byMembers(format, variables, layout) : null;
  }

  LogLineLayout layout() {
    return layout;
  }

  /** The same for lines whose members a tool has moved or spaced out, if it is JSON that allows. */
  @Nullable JsonLogFormat json() {
    return json;
  }

  boolean hasStatus() {
    return layout.slots().stream().anyMatch(slot -> slot.role() == LogFieldRole.STATUS);
  }

  /** Whether its lines hold headers or cookies that may be secret. */
  boolean holdsKeys() {
    return layout.slots().stream().anyMatch(slot -> slot.kept() != null);
  }

  static LogException fault(String cause) {
    return new LogException("--log-format: " + cause);
  }

  /** Only a cookie's name has a case. */
  private static String name(MatchResult variable) {
    String name = variable.group(1) == null ? variable.group(2) : variable.group(1);
    return name.startsWith("cookie_") ? name : name.toLowerCase(Locale.ROOT);
  }

  private static void requireEssentials(NginxVariables has) throws LogException {
    List<String> missing = new ArrayList<>();
    if (!has.has(LogFieldRole.END)) {
      missing.add("the time ($msec, $time_iso8601 or $time_local)");
    }
    if (!has.has(LogFieldRole.ADDRESS) && !has.has(LogFieldRole.FORWARDED_FOR)) {
      missing.add("the client's address ($remote_addr)");
    }
    if (!has.has(LogFieldRole.REQUEST)
        && !(has.has(LogFieldRole.METHOD)
            && (has.has(LogFieldRole.TARGET) || has.has(LogFieldRole.DECODED_PATH)))) {
      missing.add("the request ($request, or $request_method and $request_uri)");
    }
    if (!missing.isEmpty()) {
      throw fault("it lacks " + String.join(" and ", missing));
    }
  }

  private static List<LayoutVariable> slots(
      String format, List<MatchResult> found, NginxVariables variables) throws LogException {
    List<LayoutVariable> slots = new ArrayList<>();
    for (int i = 0; i < found.size(); i++) {
      boolean last = i == found.size() - 1;
      String name = name(found.get(i));
      String then =
          format.substring(found.get(i).end(), last ? format.length() : found.get(i + 1).start());
      LayoutVariable slot = variables.slot(name, then);
      if (last || !then.isEmpty()) {
        slots.add(slot);
        continue;
      }
      String next = name(found.get(i + 1));
      if (next.equals("is_args")) {
        slots.add(new LayoutVariable(slot.role(), null, VariableEnd.BEFORE_QUERY, ""));
      } else if (name.equals("is_args")) {
        slots.add(new LayoutVariable(null, null, VariableEnd.QUESTION_MARK, ""));
      } else if (next.matches("(request_|document_)?uri")) {
        slots.add(new LayoutVariable(slot.role(), slot.kept(), VariableEnd.BEFORE_PATH, ""));
      } else if (slot.role() != null || variables.slot(next, "").role() != null) {
        throw fault("nothing tells where $%s ends and $%s starts".formatted(name, next));
      }
    }
    return slots;
  }

  /** Null unless each variable that matters is the whole value of a member. */
  private static @Nullable JsonLogFormat byMembers(
      String format, NginxVariables variables, LogLineLayout layout) {
    Map<String, String> paths = new HashMap<>();
    // Braces around a name would read as an object.
    String plain = VARIABLE.matcher(format).replaceAll(found -> "\\$" + name(found));
    JsonCursor cursor = new JsonCursor(plain, 0, plain.length());
    findPaths(cursor, "", 0, paths);
    Map<LogFieldRole, List<String>> names = new EnumMap<>(LogFieldRole.class);
    Map<String, String> kept = new HashMap<>();
    paths.forEach(
        (name, path) -> {
          LayoutVariable slot = variables.slot(name, "");
          if (slot.role() != null) {
            names.put(slot.role(), List.of(path));
          } else if (slot.kept() != null) {
            kept.put(slot.kept(), path);
          }
        });
    boolean whole =
        layout.slots().stream()
            .allMatch(slot -> slot.role() == null || names.containsKey(slot.role()));
    List<String> marks = names.values().stream().flatMap(List::stream).toList();
    return cursor.isDone() && whole && layout.escaped()
        ? new JsonLogFormat(LogProducer.NGINX, marks, names, kept)
        : null;
  }

  private static void findPaths(
      JsonCursor json, String prefix, int depth, Map<String, String> paths) {
    for (boolean more = json.firstName(); more; more = json.nextName()) {
      String name = json.token();
      boolean nameable = !name.isEmpty() && !name.contains(JsonLogFormat.INTO);
      if (nameable && json.peek() == '{' && depth < MAX_DEPTH) {
        findPaths(json, prefix + name + JsonLogFormat.INTO, depth + 1, paths);
        continue;
      }
      Matcher variable = VARIABLE.matcher(String.join(" ", json.values()));
      if (nameable && variable.matches()) {
        paths.putIfAbsent(name(variable), prefix + name);
      }
    }
  }
}
