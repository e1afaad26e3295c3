package dev.weir.suggest;

import dev.weir.behaviour.PathSegmentClassifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Paths by segment, with ids and names folded into parameters. An id is told by its look. A slug or
 * a user's name looks like any word, and is told by its company: very many words stand in its
 * place, or many that were hardly seen twice, or several that read like titles.
 */
final class PathTree {
  private static final int DEEPEST = 10;
  private static final int MOST_NODES = 150_000;
  private static final int VERY_MANY = 50;
  private static final int MANY_RARE = 12;
  private static final int RARE = 2;
  private static final int SOME_TITLES = 4;

  /** Among names, a word this many times as busy as the next is the site's own. */
  private static final int STANDS_OUT = 5;

  /** At the root and in a namespace, so is a word with this share of the requests. */
  private static final double OWN_SHARE = 0.005;

  /** Fewer sampled requests than this show nothing. */
  static final int LEAST_SAMPLES = 5;

  /** Requests as estimated from the sample, and how many of them were in it. */
  static final class RequestVolume {
    int samples;
    double requests;
    double writes;
    double files;

    void add(RequestVolume other) {
      samples += other.samples;
      requests += other.requests;
      writes += other.writes;
      files += other.files;
    }
  }

  static final class PathNode {
    final Map<String, PathNode> words = new TreeMap<>();
    @Nullable PathNode parameter;

    /** As a parameter, what it mostly holds. */
    String kind = "name";

    private int kindLead;

    /** Requests that end here. */
    final RequestVolume own = new RequestVolume();

    /** Those, and all that pass through. */
    final RequestVolume all = new RequestVolume();

    private PathNode parameter() {
      if (parameter == null) {
        parameter = new PathNode();
      }
      return parameter;
    }

    /** Boyer and Moore's majority vote. */
    private void vote(String candidate, int votes) {
      kindLead += candidate.equals(kind) ? votes : -votes;
      if (kindLead < 0) {
        kind = candidate;
        kindLead = -kindLead;
      }
    }

    private void absorb(PathNode other) {
      own.add(other.own);
      vote(other.kind, other.all.samples);
      all.add(other.all);
      other.words.forEach((word, child) -> words.merge(word, child, PathNode::joined));
      if (other.parameter != null) {
        parameter().absorb(other.parameter);
      }
    }

    private PathNode joined(PathNode other) {
      absorb(other);
      return this;
    }
  }

  private final PathNode root = new PathNode();
  private int nodes;

  /** Takes a canonical path, which stands for {@code weight} requests. */
  void add(String path, boolean isWrite, double weight) {
    List<String> segments = segments(path);
    RequestVolume load = new RequestVolume();
    load.samples = 1;
    load.requests = weight;
    load.writes = isWrite ? weight : 0;
    load.files = !isWrite && PathSegmentClassifier.isStaticFile(path) ? weight : 0;
    PathNode node = root;
    node.all.add(load);
    for (int i = 0; i < segments.size(); i++) {
      String word = segments.get(i);
      if (i == DEEPEST || (nodes >= MOST_NODES && !node.words.containsKey(word))) {
        return;
      }
      if (PathSegmentClassifier.isId(word)) {
        String kind = kindOf(word, node.kind);
        node = node.parameter();
        node.vote(kind, 1);
      } else {
        node = node.words.computeIfAbsent(word, absent -> new PathNode());
      }
      nodes += node.all.samples == 0 ? 1 : 0;
      node.all.add(load);
    }
    node.own.add(load);
  }

  private static String kindOf(String id, String kindBefore) {
    if (id.length() <= 2 && (kindBefore.equals("year") || kindBefore.equals("month"))) {
      return kindBefore.equals("year") ? "month" : "day";
    }
    if (PathKeywords.isTitle(id)) {
      return "name";
    }
    return id.length() == 4 && (id.startsWith("20") || id.startsWith("19")) ? "year" : "id";
  }

  private static List<String> segments(String path) {
    return path.length() == 1 ? List.of() : List.of(path.substring(1).split("/", -1));
  }

  /** Call it once, after the last path. */
  void foldNames() {
    fold(root, true);
  }

  /** From the top down, since the children of names show their own fan-out once they are joined. */
  private static void fold(PathNode node, boolean isNamespace) {
    long rare = node.words.values().stream().filter(child -> child.all.samples <= RARE).count();
    long titles = node.words.keySet().stream().filter(PathKeywords::isTitle).count();
    boolean areTitles = titles >= SOME_TITLES && 2 * titles > node.words.size();
    if (node.words.size() >= VERY_MANY || rare >= MANY_RARE || areTitles) {
      for (String name : names(node, isNamespace)) {
        node.parameter().absorb(Objects.requireNonNull(node.words.remove(name)));
      }
    }
    node.words.forEach((word, child) -> fold(child, PathKeywords.isNamespace(word)));
    if (node.parameter != null) {
      fold(node.parameter, false);
    }
  }

  /** The node's words, less those that are the site's own. */
  private static List<String> names(PathNode node, boolean isNamespace) {
    List<Map.Entry<String, PathNode>> ranked = new ArrayList<>(node.words.entrySet());
    ranked.sort(Comparator.comparingInt(word -> -word.getValue().all.samples));
    int standing = 0;
    for (int i = 1; i < Math.min(ranked.size(), VERY_MANY); i++) {
      int next = ranked.get(i).getValue().all.samples;
      if (ranked.get(i - 1).getValue().all.samples >= STANDS_OUT * Math.max(RARE, next)) {
        standing = i;
      }
    }
    long written = ranked.stream().filter(word -> word.getValue().all.writes > 0).count();
    boolean fewAreWritten = written * 10 <= ranked.size();
    List<String> names = new ArrayList<>();
    for (Map.Entry<String, PathNode> word : ranked) {
      RequestVolume load = word.getValue().all;
      boolean isOwn =
          (standing-- > 0 && !PathKeywords.isTitle(word.getKey()))
              || PathKeywords.isAction(word.getKey())
              || (load.writes > load.requests / 2 && fewAreWritten)
              || (isNamespace && load.requests >= OWN_SHARE * node.all.requests)
              || (isNamespace && load.writes > 0 && PathKeywords.isLogin(word.getKey()));
      if (!isOwn || load.samples < LEAST_SAMPLES) {
        names.add(word.getKey());
      }
    }
    return names;
  }

  PathNode root() {
    return root;
  }
}
