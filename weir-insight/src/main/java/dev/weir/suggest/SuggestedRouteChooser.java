package dev.weir.suggest;

import dev.weir.suggest.PathTree.PathNode;
import dev.weir.suggest.PathTree.RequestVolume;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Picks a readable number of routes from a tree of paths. */
final class SuggestedRouteChooser {
  private static final int MOST_ENDPOINTS = 20;
  private static final int MOST_SECTIONS = 6;
  private static final int MOST_STATIC_PATHS = 8;
  private static final double LEAST_SHARE = 0.001;

  /** Fewer requests make a route only in a log so small that they are {@link #LARGE_SHARE}. */
  private static final int LEAST_REQUESTS = 20;

  private static final double LARGE_SHARE = 0.02;
  private static final double STATIC_SHARE = 0.9;

  /** A write costs a backend more than a read, and is more often abused. */
  private static final int WRITE_WEIGHT = 5;

  enum RouteKind {
    ENDPOINT,
    LOGIN,
    SECTION,
    STATIC,
    REST
  }

  record ChosenRoute(String name, List<String> paths, RouteKind kind) {}

  private record CandidatePath(PathTemplate template, RequestVolume load, boolean isFolder) {
    boolean isLogin() {
      return !isFolder && load.writes > 0 && template.isLogin();
    }

    double weight() {
      return load.requests + (WRITE_WEIGHT - 1) * load.writes;
    }

    String pattern() {
      return isFolder ? template.patternBelow() : template.pattern();
    }
  }

  private final List<CandidatePath> endpoints = new ArrayList<>();
  private final List<CandidatePath> files = new ArrayList<>();
  private final Set<String> names = new HashSet<>(Set.of("static", "other"));
  private final double leastWeight;

  private SuggestedRouteChooser(PathNode root) {
    double all = root.all.requests;
    leastWeight = Math.max(LEAST_SHARE * all, Math.min(LEAST_REQUESTS, LARGE_SHARE * all));
    collect(root, PathTemplate.ROOT, false);
  }

  /** In the order of their paths, then static files, and last a route for everything else. */
  static List<ChosenRoute> choose(PathTree tree) {
    return new SuggestedRouteChooser(tree.root()).choices();
  }

  private void collect(PathNode node, PathTemplate template, boolean amongFiles) {
    boolean isNamed = !template.section().equals(PathTemplate.ROOT);
    boolean isStatic = !amongFiles && isNamed && node.all.files >= STATIC_SHARE * node.all.requests;
    // A lone parameter would take every scanner's guess, and tell nothing.
    boolean isVague = template.words().isEmpty() && template.parts().size() == 1;
    if (isStatic) {
      files.add(new CandidatePath(template, node.all, node.all.samples > node.own.samples));
    } else if (node.own.samples > 0 && !isVague && (!amongFiles || node.own.writes > 0)) {
      endpoints.add(new CandidatePath(template, node.own, false));
    }
    boolean below = amongFiles || isStatic;
    node.words.forEach((word, child) -> collect(child, template.then(word, true), below));
    if (node.parameter != null) {
      collect(node.parameter, template.then(node.parameter.kind, false), below);
    }
  }

  private List<ChosenRoute> choices() {
    List<CandidatePath> chosen = new ArrayList<>(busiest(endpoints, MOST_ENDPOINTS, leastWeight));
    chosen.addAll(busiest(sections(new HashSet<>(chosen)), MOST_SECTIONS, leastWeight));
    chosen.sort(Comparator.comparing(CandidatePath::pattern));
    List<ChosenRoute> choices = new ArrayList<>();
    for (CandidatePath candidate : chosen) {
      RouteKind kind =
          candidate.isFolder
              ? RouteKind.SECTION
              : candidate.isLogin() ? RouteKind.LOGIN : RouteKind.ENDPOINT;
      choices.add(new ChosenRoute(name(candidate, chosen), List.of(candidate.pattern()), kind));
    }
    List<String> staticPaths =
        busiest(files, MOST_STATIC_PATHS, 0).stream().map(CandidatePath::pattern).sorted().toList();
    if (!staticPaths.isEmpty()) {
      choices.add(new ChosenRoute("static", staticPaths, RouteKind.STATIC));
    }
    choices.add(
        new ChosenRoute("other", List.of(PathTemplate.ROOT.patternBelow()), RouteKind.REST));
    return choices;
  }

  private static List<CandidatePath> busiest(
      List<CandidatePath> candidates, int most, double least) {
    return candidates.stream()
        .filter(candidate -> candidate.load.samples >= PathTree.LEAST_SAMPLES)
        .filter(candidate -> candidate.isLogin() || candidate.weight() >= least)
        .sorted(
            Comparator.comparing(CandidatePath::isLogin)
                .thenComparing(CandidatePath::weight)
                .reversed())
        .limit(most)
        .toList();
  }

  /** The endpoints that were not chosen, gathered by their first word. */
  private List<CandidatePath> sections(Set<CandidatePath> chosen) {
    Map<PathTemplate, RequestVolume> loads = new LinkedHashMap<>();
    Set<PathTemplate> deep = new HashSet<>();
    for (CandidatePath endpoint : endpoints) {
      PathTemplate section = endpoint.template.section();
      if (!chosen.contains(endpoint) && !section.equals(PathTemplate.ROOT)) {
        loads.computeIfAbsent(section, absent -> new RequestVolume()).add(endpoint.load);
        if (!section.equals(endpoint.template)) {
          deep.add(section);
        }
      }
    }
    files.forEach(folder -> deep.remove(folder.template));
    loads.keySet().retainAll(deep);
    return loads.entrySet().stream()
        .map(section -> new CandidatePath(section.getKey(), section.getValue(), true))
        .toList();
  }

  private String name(CandidatePath candidate, List<CandidatePath> chosen) {
    String name = candidate.template.name(true);
    List<CandidatePath> alike =
        chosen.stream().filter(c -> c.template.name(true).equals(name)).toList();
    boolean clashes = alike.stream().filter(c -> c.isFolder == candidate.isFolder).count() > 1;
    boolean isRemainder =
        candidate.isFolder
            && chosen.stream()
                .anyMatch(c -> !c.isFolder && c.template.section().equals(candidate.template));
    return PathTemplate.unique(
        candidate.template.name(!clashes) + (isRemainder ? "-other" : ""), names);
  }
}
