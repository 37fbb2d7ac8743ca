#include "columns.h"

namespace warpline {
namespace {

enum Group { kComplete, kFlow, kOther };

Group groupOf(const Row& row) {
  const auto phase = static_cast<char>(row.flags >> 24);
  if (row.flags & (kFlowIn | kFlowOut | kLocalId)) return kOther;
  if (phase == 'X') return kComplete;
  return (phase == 's' || phase == 't' || phase == 'f') && row.id != kNoId ? kFlow : kOther;
}

}  // namespace

Groups writeColumns(const std::vector<Row>& rows, void* out) {
  Groups groups;
  for (const Row& row : rows) {
    const Group group = groupOf(row);
    groups.complete += group == kComplete;
    groups.flows += group == kFlow;
    groups.anyFlags |= row.flags & 0xffffff;
  }

  const size_t count = rows.size();
  double* floats = static_cast<double*>(out);
  int32_t* ints = reinterpret_cast<int32_t*>(floats + 2 * count);
  uint32_t next[] = {0, groups.complete, groups.complete + groups.flows};
  for (size_t index = 0; index < count; ++index) {
    const Row& row = rows[index];
    const size_t at = next[groupOf(row)]++;
    floats[at] = row.seconds;
    floats[count + at] = row.durNs;
    int32_t* cell = ints + at;
    const auto put = [&](auto... values) { ((*cell = static_cast<int32_t>(values), cell += count), ...); };
    put(row.nanoseconds, row.flags, row.begin, row.end, row.label, row.thread, row.id, row.correlation,
        row.externalId, row.argCount);
    ints[10 * count + index] = static_cast<int32_t>(at);
  }
  return groups;
}

}  // namespace warpline
