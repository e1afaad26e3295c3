package dev.weir.bench.learning;

/** A kind of abuse. Each time it is played it draws its own size, pace and addresses. */
interface Attack {
  String name();

  /** One episode of at most about an hour and 20,000 requests. */
  void play(TrafficRecorder stage, double start);
}
