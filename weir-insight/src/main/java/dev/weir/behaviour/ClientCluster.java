package dev.weir.behaviour;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.math3.ml.clustering.CentroidCluster;
import org.apache.commons.math3.ml.clustering.Clusterable;
import org.apache.commons.math3.ml.clustering.KMeansPlusPlusClusterer;
import org.apache.commons.math3.ml.clustering.MultiKMeansPlusPlusClusterer;
import org.apache.commons.math3.ml.distance.EuclideanDistance;
import org.apache.commons.math3.random.Well19937c;
import org.apache.commons.math3.util.MathArrays;

/**
 * Clients that behave alike, by their medians. Each share runs from 0 to 1.
 *
 * @param volume about the requests of a client's busiest five minutes
 * @param regularity 1 for even gaps between requests, and about a half for random ones
 * @param spread the share of requests that go to a path which the client had not just asked for
 * @param action what most of them do most
 */
public record ClientCluster(
    int clients, double volume, double regularity, double spread, double errors, String action) {
  private static final int MOST_CLUSTERS = 6;
  private static final int MOST_FITTED = 2_000;
  private static final int ROUNDS = 50;
  private static final int TRIALS = 3;

  /** One more cluster must take away this much of what is left unexplained. */
  private static final double LEAST_GAIN = 0.2;

  /** Twenty times the volume is as far as from no errors to all. */
  private static final double VOLUME_SCALE = 3;

  private static final class FeaturePoint implements Clusterable {
    private final ClientFeatures features;
    private final double[] place;

    FeaturePoint(ClientFeatures features) {
      this.features = features;
      double volume = StrictMath.log(features.volume()) / VOLUME_SCALE;
      place = new double[] {volume, features.regularity(), features.spread(), features.errors()};
    }

    @Override
    public double[] getPoint() {
      return place;
    }
  }

  /** By k-means, fitted to a sample if there are many; the largest first. */
  static List<ClientCluster> of(List<ClientFeatures> clients, long seed) {
    List<FeaturePoint> points = clients.stream().map(FeaturePoint::new).toList();
    List<double[]> centres = centres(sample(points), seed);
    Map<Integer, List<ClientFeatures>> members = new TreeMap<>();
    for (FeaturePoint point : points) {
      members.computeIfAbsent(nearest(centres, point), c -> new ArrayList<>()).add(point.features);
    }
    return members.values().stream()
        .map(ClientCluster::summary)
        .sorted(Comparator.comparingInt(ClientCluster::clients).reversed())
        .toList();
  }

  private static List<FeaturePoint> sample(List<FeaturePoint> points) {
    List<FeaturePoint> sample = new ArrayList<>();
    for (int i = 0; i < points.size(); i += points.size() / MOST_FITTED + 1) {
      sample.add(points.get(i));
    }
    return sample;
  }

  private static List<double[]> centres(List<FeaturePoint> points, long seed) {
    long distinct = points.stream().map(p -> Arrays.toString(p.place)).distinct().count();
    List<double[]> best = List.of();
    double unexplained = Double.POSITIVE_INFINITY;
    for (int k = 1; k <= Math.min(MOST_CLUSTERS, distinct); k++) {
      KMeansPlusPlusClusterer<FeaturePoint> once =
          new KMeansPlusPlusClusterer<>(k, ROUNDS, new EuclideanDistance(), new Well19937c(seed));
      List<double[]> centres =
          new MultiKMeansPlusPlusClusterer<>(once, TRIALS)
              .cluster(points).stream()
                  .map(CentroidCluster::getCenter)
                  .map(Clusterable::getPoint)
                  .toList();
      double left =
          points.stream().mapToDouble(p -> square(centres.get(nearest(centres, p)), p)).sum();
      if (left < (1 - LEAST_GAIN) * unexplained) {
        best = centres;
        unexplained = left;
      }
    }
    return best;
  }

  private static int nearest(List<double[]> centres, FeaturePoint point) {
    int nearest = 0;
    for (int i = 1; i < centres.size(); i++) {
      nearest = square(centres.get(i), point) < square(centres.get(nearest), point) ? i : nearest;
    }
    return nearest;
  }

  private static double square(double[] centre, FeaturePoint point) {
    double distance = MathArrays.distance(centre, point.place);
    return distance * distance;
  }

  private static ClientCluster summary(List<ClientFeatures> members) {
    Map<String, Long> actions =
        members.stream().collect(groupingBy(ClientFeatures::action, TreeMap::new, counting()));
    return new ClientCluster(
        members.size(),
        TypicalBehaviour.median(members, ClientFeatures::volume),
        TypicalBehaviour.median(members, ClientFeatures::regularity),
        TypicalBehaviour.median(members, ClientFeatures::spread),
        TypicalBehaviour.median(members, ClientFeatures::errors),
        Collections.max(actions.entrySet(), Map.Entry.comparingByValue()).getKey());
  }
}
