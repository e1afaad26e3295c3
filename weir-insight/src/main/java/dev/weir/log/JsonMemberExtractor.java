package dev.weir.log;

import org.jspecify.annotations.Nullable;

/** Finds the members that were asked for in one object of JSON after another. */
final class JsonMemberExtractor {
  private static final int BUCKETS = 128;

  /** A member that is looked for, and where the latest object had its value. */
  static final class WantedMember {
    private final String name;
    private final @Nullable WantedMember nextInBucket;
    private @Nullable WantedMember @Nullable [] children;
    private long seenIn = -1;
    private int start;
    private int end;

    private WantedMember(String name, @Nullable WantedMember nextInBucket) {
      this.name = name;
      this.nextInBucket = nextInBucket;
    }

    /** As {@link JsonCursor#tokenStart}. */
    int start() {
      return start;
    }

    int end() {
      return end;
    }

    private @Nullable WantedMember child(String text, int from, int to) {
      WantedMember child = children == null || from == to ? null : children[bucket(text, from, to)];
      while (child != null
          && (child.name.length() != to - from || !text.startsWith(child.name, from))) {
        child = child.nextInBucket;
      }
      return child;
    }

    private WantedMember add(String childName) {
      WantedMember child = child(childName, 0, childName.length());
      if (child == null) {
        children = children == null ? new WantedMember[BUCKETS] : children;
        int bucket = bucket(childName, 0, childName.length());
        child = new WantedMember(childName, children[bucket]);
        children[bucket] = child;
      }
      return child;
    }

    private static int bucket(String text, int from, int to) {
      return ((to - from) * 29 + text.charAt(from) * 7 + text.charAt(to - 1)) & (BUCKETS - 1);
    }
  }

  private final WantedMember root = new WantedMember("", null);
  private long objects;

  /** Asks for a member, by the names that lead to it with {@link JsonLogFormat#INTO} between. */
  WantedMember lookFor(String path) {
    WantedMember member = root;
    for (String name : path.split(JsonLogFormat.INTO, -1)) {
      member = member.add(name);
    }
    return member;
  }

  /** False unless the range is one whole object. */
  boolean read(String text, int start, int end) {
    objects++;
    JsonCursor json = new JsonCursor(text, start, end);
    readObject(json, text, root);
    return json.isDone();
  }

  /** Whether the latest object had it. */
  boolean has(WantedMember member) {
    return member.seenIn == objects;
  }

  private void readObject(JsonCursor json, String text, WantedMember parent) {
    for (boolean more = json.firstName(); more; more = json.nextName()) {
      WantedMember member = parent.child(text, json.tokenStart(), json.tokenEnd());
      if (member == null) {
        json.value();
        continue;
      }
      member.seenIn = objects;
      if (member.children != null && json.peek() == '{') {
        member.start = json.position();
        readObject(json, text, member);
        member.end = json.position();
      } else {
        json.value();
        member.start = json.tokenStart();
        member.end = json.tokenEnd();
      }
    }
  }
}
