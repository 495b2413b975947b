package io.sfmirror.command;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.Config;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.Shard;
import io.sfmirror.preflight.Preflight;
import io.sfmirror.preflight.Workload;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.sync.Feature;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code setup} finds out about an org, to help with choosing objects. */
public record OrgSurvey(Salesforce salesforce) {
  private static final List<String> USUAL_OBJECTS =
      List.of("Account", "Contact", "Lead", "Opportunity", "Case");
  // Nearly every report joins to these, for an owner's name or a record type's.
  private static final List<String> USUAL_PARENTS = List.of("User", "RecordType");
  // A lookup with more parents, such as WhatId, would suggest half of the org.
  private static final int MOST_PARENTS = 2;

  /** {@code rows} is Salesforce's cached count, where it has one. */
  public record Size(String object, @Nullable Long rows) {}

  /**
   * What a list of objects comes to.
   *
   * @param usualParents User and RecordType, where lookups lead to them and the list lacks them
   * @param otherParents the other objects of which that is so
   */
  public record Choice(
      List<String> objects,
      List<String> usualParents,
      List<String> otherParents,
      List<ReplicatedObject> described,
      List<String> warnings) {}

  /** The objects that can be queried, the largest first. */
  public List<Size> sizes() {
    Map<String, Long> counts = salesforce.recordCounts();
    return salesforce.objects().stream()
        .filter(object -> object.obstacle() == null)
        .map(object -> new Size(object.name(), counts.get(object.name())))
        .sorted(
            Comparator.comparingLong((Size size) -> -requireNonNullElse(size.rows, -1L))
                .thenComparing(Size::object))
        .toList();
  }

  /** The usual standard objects that the org has, and all custom ones. */
  public static List<String> suggestion(List<Size> org) {
    List<String> names = org.stream().map(Size::object).toList();
    return Stream.concat(
            USUAL_OBJECTS.stream().filter(names::contains),
            Stream.of("*__c").filter(all -> names.stream().anyMatch(name -> name.endsWith("__c"))))
        .toList();
  }

  /** Throws if the config names an object that cannot be replicated. */
  public Choice examine(Config config, List<Feature> features) {
    Workload workload =
        new Preflight(config, salesforce, null, features)
            .examine(
                new Preflight.Request(
                    new ObjectFilter(List.of(), Shard.ALL), Preflight.Tables.TEST_ALL),
                wrongOrg -> {});
    if (!workload.mistakes().isEmpty()) {
      throw Failure.usage(workload.mistakes());
    }
    List<ObjectDescription> describes =
        workload.objects().stream().map(ReplicatedObject::describe).toList();
    Set<String> parents = new TreeSet<>();
    describes.stream()
        .flatMap(object -> object.fields().stream())
        .map(field -> field.notes().referenceTo())
        .filter(candidates -> candidates.size() <= MOST_PARENTS)
        .forEach(parents::addAll);
    parents.retainAll(
        workload.orgObjects().stream()
            .filter(object -> object.obstacle() == null && config.entryFor(object.name()) == null)
            .map(ObjectSummary::name)
            .toList());
    return new Choice(
        describes.stream().map(ObjectDescription::name).toList(),
        USUAL_PARENTS.stream().filter(parents::contains).toList(),
        parents.stream().filter(parent -> !USUAL_PARENTS.contains(parent)).toList(),
        workload.objects(),
        workload.warnings());
  }
}
