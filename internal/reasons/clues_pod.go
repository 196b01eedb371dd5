package reasons

import "regexp"

const (
	// CRI-O lists the errors of the mirrors first. On an air-gapped site, the registry after them fails by design.
	ofMirror    = `Mirrors also failed: \[(?P<mirror>[\w.:-]+)[^\]]*?`
	noImage     = `(?:manifest unknown|name unknown|: not found|no such manifest)`
	noLogin     = `(?i:unauthorized|authentication required|denied|not authorized|403 Forbidden|invalid username)`
	noRoute     = `(?:no such host|i/o timeout|connection refused|network is unreachable|no route to host)`
	listClasses = "kubectl get storageclasses.storage.k8s.io"
)

var otherArchitecture = Clue{
	When:  "the program is for another CPU",
	Words: regexp.MustCompile(`(?i)exec format error`),
	Fix: "Use an image that is built for the node's CPU architecture. " +
		"If you have copied it to a mirror, copy all its architectures.{replace}",
}

var pullClues = &Clues{
	Topic: "An image that cannot be pulled",
	About: regexp.MustCompile(`(?:cannot|could not|[Ff]ailed to) pull |ErrImagePull|ImagePullBackOff|pulling image|` +
		`Mirrors also failed|manifest unknown|container registry`),
	List: []Clue{
		{
			When:  "a mirror and the registry both lack the image",
			Words: regexp.MustCompile(ofMirror + noImage + `(?s:.*?)\]\): [^\[]*` + noImage),
			Fix: "Neither the mirror {mirror} nor the registry has this image. " +
				"Correct the image's name or tag, or push the image there.{replace}",
		},
		{
			When:  "only a mirror lacks the image",
			Words: regexp.MustCompile(ofMirror + noImage),
			Fix: "Copy the image to the mirror {mirror}, with all its architectures, " +
				"so that its digest stays the same.",
		},
		{
			When:  "a mirror refuses the login",
			Words: regexp.MustCompile(ofMirror + noLogin),
			Fix: "Put credentials for the mirror {mirror} into the cluster's global pull secret. " +
				"If they are there, check that they may read this image.",
		},
		{
			When:  "a mirror fails in another way",
			Words: regexp.MustCompile(ofMirror),
			Fix:   "Check that the node can reach the mirror {mirror}, and trusts its certificate.",
		},
		{
			When:  "the registry limits pulls",
			Words: regexp.MustCompile(`toomanyrequests|429 Too Many Requests`),
			Fix:   "The registry limits the number of pulls. Log in to it with a pull secret, or use a mirror.",
		},
		{
			When:  "the pull secret cannot be read",
			Words: regexp.MustCompile(`unable to parse auth field|illegal base64 data`),
			Fix:   "Correct the pull secret. Each auth field must be the base64 of USER:PASSWORD.",
		},
		{
			When:  "the registry's certificate is not trusted",
			Words: regexp.MustCompile(`x509: `),
			Fix:   "Give the registry a valid certificate for its name, and add its CA to those that the nodes trust.",
		},
		{
			When:  "the node cannot reach the registry",
			Words: regexp.MustCompile(noRoute),
			Fix: "Check the registry's name, and that the node can reach it. " +
				"On an air-gapped site, check that a mirror rule (ImageDigestMirrorSet) covers the image.",
		},
		{
			When:  "the image is for another CPU",
			Words: regexp.MustCompile(`no image found in (?:manifest list|image index)|no match(?:ing manifest)? for`),
			Fix:   otherArchitecture.Fix,
		},
		{
			When:  "the node's disk is full",
			Words: regexp.MustCompile(`no space left on device`),
			Fix:   "Free some disk space on the pod's node.",
		},
		{
			When:  "the image's name is not valid",
			Words: regexp.MustCompile(`invalid reference format|couldn't parse image`),
			Fix:   "Correct the image's name, because it is not valid.{replace}",
		},
		{
			When:  "the registry lacks the image",
			Words: regexp.MustCompile(noImage),
			Fix:   "The registry has no such image. Correct the image's name or tag, or push the image there.{replace}",
		},
		{
			When:  "the registry refuses the login",
			Words: regexp.MustCompile(noLogin),
			Fix: "Put valid credentials for this registry into the pull secret. " +
				"If they are valid, check the image's name, because many registries refuse a name that they lack.",
		},
	},
}

var exitClues = &Clues{Topic: "A container that exits", List: []Clue{
	otherArchitecture,
	{
		When: "it cannot connect to another service",
		Words: regexp.MustCompile(`(?:[Cc]onnection to|dial tcp|ECONNREFUSED) (?P<address>[\w.-]+:\d+)` +
			`(?: refused|: connect: connection refused|$)`),
		Fix: "Nothing accepts connections at {address}. Fix the service at that address first, " +
			"or correct the address if it is wrong.",
	},
	{
		When:  "it needs an API that is missing",
		Words: regexp.MustCompile(`no matches for kind "(?P<kind>\w+)" in version "(?P<version>` + word + `)"`),
		Fix:   "Install what provides {kind} ({version}), or choose a version that does not need it.",
	},
}}

var configClues = &Clues{Topic: "A pod that cannot start", List: []Clue{
	{
		When:  "a Secret or a ConfigMap is missing",
		Words: regexp.MustCompile(`(?P<kind>secret|configmap) "(?P<name>` + word + `)" not found`),
		Fix: "Create the {kind} {name} in the pod's namespace, or fix what should create it. " +
			"The pod then starts automatically.",
	},
	{
		When: "a key is missing",
		Words: regexp.MustCompile(
			`couldn't find key (?P<key>[\w.-]+) in (?P<kind>Secret|ConfigMap) (?P<name>[\w./-]*\w)`),
		Fix: "Add the key {key} to {kind} {name}. The pod then starts automatically.",
	},
	{
		When:  "the image may run as root",
		Words: regexp.MustCompile(`container has runAsNonRoot and image`),
		Fix:   "Set runAsUser to a number other than 0, or use an image that names such a user.{replace}",
	},
	{
		When:  "the pod gets no sandbox",
		Words: regexp.MustCompile(`(?i)failed to create pod sandbox`),
		Fix: "Fix the network plugin or the container runtime on the pod's node, as the message says. " +
			"The kubelet keeps trying.",
		Confirm: describeCulprit,
	},
}}

// A node that passes one of the scheduler's filters fails at a later one, so the later filters come first.
var schedulerClues = &Clues{Topic: "A pod that cannot be scheduled", List: []Clue{
	{
		When:  "the pods must run on different nodes",
		Words: regexp.MustCompile(`pod anti-affinity rules|pods anti-affinity rules|topology spread constraints`),
		Fix:   "Add a node or a zone, or use fewer replicas, because these pods may not run together.",
	},
	{
		When:  "its volume is in another place",
		Words: regexp.MustCompile(`volume node affinity conflict|didn't match PersistentVolume's node affinity`),
		Fix:   "Make a node available where the pod's volume is, because the volume cannot move.",
	},
	{
		When:  "the nodes lack a resource",
		Words: regexp.MustCompile(`Insufficient (?P<resource>[\w./-]*\w)`),
		Fix:   "Add capacity, so that a node has enough free {resource}, or lower the pod's request for it.{replace}",
	},
	{
		When:  "no node has the labels",
		Words: regexp.MustCompile(`didn't match (?:Pod's node affinity|node selector)`),
		Fix:   "Give a node the labels that the pod's nodeSelector or affinity asks for, or correct those.{replace}",
	},
}}

var claimClues = &Clues{Topic: "A claim that is not bound", List: []Clue{
	{
		When:  "its storage class does not exist",
		Words: regexp.MustCompile(`storageclass\.storage\.k8s\.io "(?P<class>` + word + `)" not found`),
		Fix: "Create StorageClass {class}, for example as a copy of one that works. " +
			"Another name does not help an existing claim, because its class cannot be changed.",
		Confirm: listClasses,
		Shared:  true,
	},
	{
		When:  "it names no storage class",
		Words: regexp.MustCompile(`no storage class is set`),
		Fix: "Make one StorageClass the default, because the claim names none. " +
			"Before Kubernetes 1.26, that helps only a claim that is created afterwards.",
		Confirm: listClasses,
		Shared:  true,
	},
	{
		When:  "its provisioner reports an error",
		Words: regexp.MustCompile(`(?i)failed to provision volume`),
		Fix:   "Fix the error that the provisioner of the claim's storage class reports. It keeps trying.",
	},
	{
		When:  "its provisioner does not answer",
		Words: regexp.MustCompile(`external provisioner ['"](?P<provisioner>` + word + `)['"]`),
		Fix:   "Check that the provisioner {provisioner} runs, and has a storage system that is ready.",
	},
}}
