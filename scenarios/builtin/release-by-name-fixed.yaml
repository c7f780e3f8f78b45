# Each claim writes a new value, so a late release matches nothing.
version: 2
about: A late release that matches no later grant
lease:
  release: checked
faults: [{name: delay, at: [release], rate: 0.2}]
