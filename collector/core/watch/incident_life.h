// An incident, from the look that opens it to its recovery, the action, or the world's end.
#pragma once

#include "core/watch/looks.h"

namespace hangsight {

// What is known of an incident before the look.
Incident blank_incident(const Scene& scene, Trigger trigger);

// A snapshot that someone asked for. It is one look, so it confirms nothing.
Incident manual_incident(Incident blank, const Verdict& verdict);

void take_verdict(Scene& scene, const Verdict& verdict);
void take_saved(Scene& scene, const Result<IncidentId>& id, Orders& orders);
void take_acted(Scene& scene, const event::Acted& acted);

void notice_recovery(Scene& scene);
void close_at_end(Scene& scene);

}  // namespace hangsight
