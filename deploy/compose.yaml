# Start it, then follow the console's setup link in the log:
#
#   docker compose --file deploy/compose.yaml up --detach --build
#   docker compose --file deploy/compose.yaml logs
#   docker compose --file deploy/compose.yaml exec hookwell hookwell key create --name app --scope event:publish
#   docker compose --file deploy/compose.yaml exec hookwell hookwell backup "/backups/$(date +%F)"
name: hookwell

services:
  hookwell:
    build: ..
    restart: unless-stopped
    # Hookwell serves plain HTTP: put a TLS reverse proxy on this host in front of it.
    ports:
      - "127.0.0.1:8080:8080"
    # Every flag is also a variable.
    environment:
      HOOKWELL_PUBLIC_URL: ${HOOKWELL_PUBLIC_URL:-http://localhost:8080}
      # A proxy on this host reaches the container from the network's gateway, below, and not from 127.0.0.1.
      HOOKWELL_TRUSTED_PROXY: 172.29.80.1
    volumes:
      - data:/data
      - backups:/backups
    # Attempts in flight get 8 seconds to finish, requests 6 more, and a replica that is behind 15.
    stop_grace_period: 40s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.80.0/28
          gateway: 172.29.80.1

volumes:
  data:
  backups:
