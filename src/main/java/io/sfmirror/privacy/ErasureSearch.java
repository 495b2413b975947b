package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.objects.Treatment;
import io.sfmirror.privacy.ErasureEntry.Role;
import io.sfmirror.privacy.SchemaTables.Table;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds what goes with the named records of some erasures, and which rows still point to them. It
 * changes nothing.
 */
final class ErasureSearch {

  private final SchemaTables tables;
  private final RecordFinder records;
  private final Set<ErasureEntry> entries = new LinkedHashSet<>();
  private final Deque<ErasureEntry> toFollow = new ArrayDeque<>();
  private final Map<String, List<ErasureEntry>> namedByRequest;
  private final Set<ErasureEntry> kept;
  // By table name.
  private final Map<String, Set<String>> pointing = new TreeMap<>();

  /** {@code known} are the erasures' entries so far. */
  ErasureSearch(SchemaTables tables, RecordFinder records, Collection<ErasureEntry> known) {
    this.tables = tables;
    this.records = records;
    this.kept = known.stream().filter(entry -> entry.role() == Role.KEPT).collect(toSet());
    known.stream().filter(ErasureEntry::isErased).forEach(this::add);
    addOtherNames();
    addPersonAccounts();
    namedByRequest =
        entries.stream().filter(ErasureEntry::isNamed).collect(groupingBy(ErasureEntry::request));
    while (!toFollow.isEmpty()) {
      List<ErasureEntry> parents = List.copyOf(toFollow);
      toFollow.clear();
      tables.all().forEach(table -> follow(table, parents));
    }
  }

  /** Those that were known, and those found. */
  Set<ErasureEntry> entries() {
    return entries;
  }

  /** The Ids that go from the table. */
  List<String> idsFor(Table table) {
    return entries.stream()
        .filter(entry -> entry.isErased() && entry.object().equalsIgnoreCase(table.object()))
        .map(ErasureEntry::id)
        .distinct()
        .toList();
  }

  /** How many of its records point to a named one, and stay. */
  long stillPointing(Table table) {
    Set<String> ids = new HashSet<>(pointing.getOrDefault(table.name(), Set.of()));
    idsFor(table).forEach(ids::remove);
    return ids.size();
  }

  private void add(ErasureEntry entry) {
    boolean isNamedAlready =
        entry.role() == Role.TAKEN
            && Stream.of(Role.NAMED, Role.NAMED_WITH_RELATED)
                .anyMatch(role -> entries.contains(entry.with(entry.object(), entry.id(), role)));
    if (!isNamedAlready && entries.add(entry)) {
      toFollow.add(entry);
    }
  }

  private Map<String, List<ErasureEntry>> named(Predicate<String> object) {
    return byId(entries.stream().filter(entry -> entry.isNamed() && object.test(entry.object())));
  }

  private static Map<String, List<ErasureEntry>> byId(Stream<ErasureEntry> some) {
    return some.collect(groupingBy(ErasureEntry::id, TreeMap::new, toList()));
  }

  /**
   * One record can be in the tables of two objects: a custom object that was renamed, and a note,
   * which is a document too.
   */
  private void addOtherNames() {
    Map<String, List<ErasureEntry>> custom = named(object -> object.contains("__"));
    for (Table table : tables.all()) {
      if (table.object().contains("__") && !custom.isEmpty()) {
        records
            .among(table, custom.keySet())
            .forEach(id -> addSame(requireNonNull(custom.get(id)), table.object(), id));
      }
    }
    named(
            object ->
                object.equalsIgnoreCase(ErasureLink.NOTE)
                    || object.equalsIgnoreCase(ErasureLink.DOCUMENT))
        .forEach((id, same) -> documentObjects().forEach(object -> addSame(same, object, id)));
  }

  private List<String> documentObjects() {
    return tables.of(ErasureLink.NOTE).isEmpty()
        ? List.of(ErasureLink.DOCUMENT)
        : List.of(ErasureLink.DOCUMENT, ErasureLink.NOTE);
  }

  private void addSame(List<ErasureEntry> named, String object, String id) {
    named.forEach(entry -> add(entry.with(object, id, entry.role())));
  }

  /**
   * A person account is one record with an Account Id and a Contact Id. Either table can tell which
   * belong together.
   */
  private void addPersonAccounts() {
    Map<String, List<ErasureEntry>> accounts = named("Account"::equalsIgnoreCase);
    Map<String, List<ErasureEntry>> contacts = named("Contact"::equalsIgnoreCase);
    Map<String, String> contactsByAccount = new TreeMap<>();
    for (Table table : tables.of("Account")) {
      contactsByAccount.putAll(records.valuesOf(table, "PersonContactId", accounts.keySet()));
      contactsByAccount.putAll(records.pointingTo(table, "PersonContactId", contacts.keySet()));
    }
    for (Table table : tables.of("Contact")) {
      Map<String, String> accountsByContact =
          new TreeMap<>(records.valuesOf(table, "AccountId", contacts.keySet()));
      accountsByContact.putAll(records.pointingTo(table, "AccountId", accounts.keySet()));
      personAccountsAmong(table, accountsByContact.keySet())
          .forEach(
              contact ->
                  contactsByAccount.put(requireNonNull(accountsByContact.get(contact)), contact));
    }
    contactsByAccount.forEach(
        (account, contact) -> {
          addSame(accounts.getOrDefault(account, List.of()), "Contact", contact);
          addSame(contacts.getOrDefault(contact, List.of()), "Account", account);
        });
  }

  private Set<String> personAccountsAmong(Table table, Collection<String> ids) {
    // Each driver spells it in its own way.
    return records.valuesOf(table, Origins.IS_PERSON_ACCOUNT, ids).entrySet().stream()
        .filter(row -> row.getValue().matches("(?i)t|true|1"))
        .map(Map.Entry::getKey)
        .collect(toSet());
  }

  private void follow(Table table, List<ErasureEntry> erased) {
    for (ErasureLink lookup : table.lookups()) {
      Map<String, List<ErasureEntry>> parents =
          byId(
              erased.stream()
                  .filter(
                      parent ->
                          lookup.mayPointTo(parent.object())
                              && (parent.isNamed()
                                  || lookup.rolesFollowed().contains(parent.role()))));
      if (parents.isEmpty()) {
        continue;
      }
      warnIfUnsearchable(table, lookup);
      Map<String, List<ErasureEntry>> documentLinks = new TreeMap<>();
      Map<String, String> rows = records.pointingTo(table, lookup.field(), parents.keySet());
      Set<String> personAccounts = personAccountsAmong(table, rows.keySet());
      rows.forEach(
          (id, parentId) -> {
            for (ErasureEntry parent : requireNonNull(parents.get(parentId))) {
              if (parent.isNamed()) {
                pointing.computeIfAbsent(table.name(), name -> new HashSet<>()).add(id);
              }
              if (lookup.roleOfRow(parent).isEmpty()) {
                continue;
              }
              if (lookup.linksDocument()) {
                documentLinks.computeIfAbsent(id, link -> new ArrayList<>()).add(parent);
              } else if ((lookup.isContentOfParent()
                      || !kept.contains(parent.with(table.object(), id, Role.KEPT)))
                  && !lookup.isPeer(
                      id,
                      personAccounts.contains(id),
                      namedWith(parent).map(ErasureEntry::id).toList())) {
                add(parent.with(table.object(), id, Role.TAKEN));
              }
            }
          });
      followDocuments(table, documentLinks);
    }
  }

  private Stream<ErasureEntry> namedWith(ErasureEntry entry) {
    return namedByRequest.getOrDefault(entry.request(), List.of()).stream();
  }

  private void warnIfUnsearchable(Table table, ErasureLink lookup) {
    List<String> contentLookups = ErasureLink.contentLookupsOf(table.object());
    ObjectTable rows = records.rowsOf(table);
    boolean isExcluded =
        table.checkpoint() != null
            && StoredFields.treatmentIn(table.checkpoint(), lookup.field()) == Treatment.EXCLUDE;
    if (contentLookups.contains(lookup.field())
        && rows.exists()
        && (isExcluded || contentLookups.stream().noneMatch(rows::hasColumn))) {
      records.warn(
          table,
          "Not searched, as it does not store %s. Erase its rows by their own Ids."
              .formatted(contentLookups.get(0)));
    }
  }

  /**
   * {@code links} are, by the Id of a link or a version, the erased records to which it attaches
   * its document.
   */
  private void followDocuments(Table table, Map<String, List<ErasureEntry>> links) {
    Map<String, String> documents =
        records.valuesOf(table, ErasureLink.DOCUMENT_ID, links.keySet());
    Set<String> shared = linkedToOthers(documents.values());
    Set<String> notes = notesAmong(documents.values());
    links.forEach(
        (link, parents) -> {
          String document = documents.get(link);
          for (ErasureEntry parent : parents) {
            boolean takesRelated =
                namedWith(parent).anyMatch(entry -> entry.role() == Role.NAMED_WITH_RELATED);
            if (takesRelated && table.object().equals(ErasureLink.LINK)) {
              add(parent.with(ErasureLink.LINK, link, Role.TAKEN));
            }
            if (document == null || shared.contains(document)) {
              continue;
            }
            if (takesRelated || notes.contains(document)) {
              documentObjects().forEach(object -> add(parent.with(object, document, Role.TAKEN)));
            } else {
              // Its own rows may be yet to arrive, and show it to be a note.
              entries.add(parent.with(ErasureLink.LINK, document, Role.DOCUMENT_LINK));
            }
          }
        });
  }

  /** Those that are attached to a record that is not erased. Users do not count. */
  private Set<String> linkedToOthers(Collection<String> documents) {
    Set<String> erased =
        entries.stream()
            .filter(ErasureEntry::isErased)
            .map(ErasureEntry::id)
            .collect(toCollection(HashSet::new));
    Set<String> shared = new HashSet<>();
    for (Table table : documents.isEmpty() ? List.<Table>of() : tables.of(ErasureLink.LINK)) {
      Map<String, String> documentsByLink =
          records.pointingTo(table, ErasureLink.DOCUMENT_ID, documents);
      Set<String> live = records.rowsOf(table).liveRows().findAll(documentsByLink.keySet());
      Map<String, String> recordsByLink = records.valuesOf(table, "LinkedEntityId", live);
      erased.addAll(records.erasedEarlier(recordsByLink.values()));
      recordsByLink.forEach(
          (link, other) -> {
            if (!erased.contains(other) && !ErasureLink.isUser(other)) {
              shared.add(requireNonNull(documentsByLink.get(link)));
            }
          });
    }
    return shared;
  }

  /** Lightning keeps a record's notes as documents of the type SNOTE. */
  private Set<String> notesAmong(Collection<String> documents) {
    Set<String> notes = new HashSet<>();
    if (!documents.isEmpty()) {
      tables.of(ErasureLink.NOTE).forEach(table -> notes.addAll(records.among(table, documents)));
    }
    tables.of(ErasureLink.DOCUMENT).forEach(table -> notes.addAll(ofTypeNote(table, documents)));
    for (Table table : tables.of(ErasureLink.VERSION)) {
      Map<String, String> documentsByVersion =
          records.pointingTo(table, ErasureLink.DOCUMENT_ID, documents);
      ofTypeNote(table, documentsByVersion.keySet())
          .forEach(version -> notes.add(requireNonNull(documentsByVersion.get(version))));
    }
    return notes;
  }

  private List<String> ofTypeNote(Table table, Collection<String> ids) {
    return records.valuesOf(table, "FileType", ids).entrySet().stream()
        .filter(row -> row.getValue().equals("SNOTE"))
        .map(Map.Entry::getKey)
        .toList();
  }
}
