package dev.weir.log;

import dev.weir.log.JsonMemberExtractor.WantedMember;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a line that is one object of JSON, in any of some {@link JsonLogFormat}s. */
final class JsonLogParser implements LogLineParser {
  private record MemberRole(LogFieldRole role, WantedMember member) {}

  private record ExtraMember(String name, WantedMember member) {}

  private record ProducerLayout(
      LogProducer server,
      List<WantedMember> marks,
      List<MemberRole> parts,
      List<ExtraMember> kept) {}

  private final JsonMemberExtractor members = new JsonMemberExtractor();
  private final WantedMember level = members.lookFor("level");
  private final WantedMember message = members.lookFor("msg");
  private final List<ProducerLayout> shapes = new ArrayList<>();
  private final LogLineOffsets parts;
  private final LogEntryBuilder entries;
  private LogLineSkipReason failure = LogLineSkipReason.BAD_JSON;

  JsonLogParser(List<JsonLogFormat> formats, LogLineOffsets parts, LogEntryBuilder entries) {
    this.parts = parts;
    this.entries = entries;
    for (JsonLogFormat format : formats) {
      List<MemberRole> roles = new ArrayList<>();
      List<ExtraMember> kept = new ArrayList<>();
      format
          .names()
          .forEach(
              (role, paths) ->
                  paths.forEach(path -> roles.add(new MemberRole(role, members.lookFor(path)))));
      format.kept().forEach((name, path) -> kept.add(new ExtraMember(name, members.lookFor(path))));
      List<WantedMember> marks =
          new ArrayList<>(format.marks().stream().map(members::lookFor).toList());
      shapes.add(new ProducerLayout(format.server(), marks, roles, kept));
    }
  }

  @Override
  public LogLineSkipReason failure() {
    return failure;
  }

  @Override
  public @Nullable LogEntry parse(String text, int start, int end, long line) {
    if (!members.read(text, start, end)) {
      return fail(LogLineSkipReason.BAD_JSON);
    }
    ProducerLayout shape = shape();
    if (shape == null) {
      return fail(
          members.has(level) && members.has(message)
              ? LogLineSkipReason.SERVER_MESSAGE
              : LogLineSkipReason.OTHER_JSON);
    }
    parts.begin(text, shape.server, true);
    for (MemberRole part : shape.parts) {
      if (members.has(part.member)) {
        parts.put(part.role, part.member.start(), part.member.end());
      }
    }
    for (ExtraMember kept : shape.kept) {
      if (members.has(kept.member)) {
        parts.keep(kept.name, kept.member.start(), kept.member.end());
      }
    }
    // Caddy's error log repeats a failed request, which its access log has too.
    String logger = parts.repeated(LogFieldRole.LOGGER);
    if (logger != null && !logger.startsWith("http.log.access")) {
      return fail(LogLineSkipReason.SERVER_MESSAGE);
    }
    LogEntry entry = entries.from(parts, line);
    return entry == null ? fail(entries.failure()) : entry;
  }

  private @Nullable ProducerLayout shape() {
    for (ProducerLayout shape : shapes) {
      boolean marked = true;
      for (WantedMember mark : shape.marks) {
        marked &= members.has(mark);
      }
      if (marked) {
        return shape;
      }
    }
    return null;
  }

  private @Nullable LogEntry fail(LogLineSkipReason skip) {
    failure = skip;
    return null;
  }
}
