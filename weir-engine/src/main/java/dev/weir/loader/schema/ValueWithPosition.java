package dev.weir.loader.schema;

/** A value with its place, for a check that can only be made once more of the file is read. */
public record ValueWithPosition<T>(T value, SettingValue slot) {}
